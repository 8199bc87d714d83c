"""What differs on Windows, or in other shells."""

import errno
import io
import os
import sys
from pathlib import Path

import pytest

import ensdep
from ensdep.cli import main

PARSERS = "parser_a.conllu parser_b.conllu parser_c.conllu"


@pytest.mark.parametrize("command", ["aggregate", "evaluate", "compare"])
def test_patterns_are_expanded(cli, command):
    expected = cli(f"{command} {PARSERS} --gold gold.conllu")
    assert cli(f"{command} parser_*.conllu --gold g?ld.conllu") == expected
    assert cli(f"{command} parser_[ab].conllu --gold gold.conllu parser_c*") == expected


def test_patterns_that_do_not_fit(cli):
    assert "no file matches *.tsv" in cli("aggregate *.tsv", code=2).err
    assert "expected one value" in cli("evaluate gold.conllu --gold parser_*", code=2).err


def test_brackets_in_real_names_are_no_pattern(cli):
    Path("parser_[a].conllu").write_text("2 0\n")
    assert cli("aggregate parser_[a].conllu").out == "2 0\n"
    before = Path("gold.conllu").read_bytes()
    cli("aggregate parser_a.conllu -o gol[d].conllu")
    assert Path("gold.conllu").read_bytes() == before


@pytest.mark.parametrize(
    "options", ["-o x --output y", "--gold gold.conllu --gold x", "--threads 1 --threads 2"]
)
def test_no_option_drops_an_earlier_value(cli, options):
    assert "expected one value, found" in cli(f"aggregate {PARSERS} {options}", code=2).err


def test_repeated_lists_add_up(cli):
    command = f"aggregate {PARSERS} --json --validation-gold gold.conllu --validation "
    assert cli(command + PARSERS.replace(" ", " --json --validation ")) == cli(command + PARSERS)


def test_csv_is_utf_8_whatever_the_code_page(cli, monkeypatch):
    os.rename("parser_a.conllu", "Łódź")
    monkeypatch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["evaluate", "Łódź", "--gold", "gold.conllu", "--csv"]) == 0
    assert output.buffer.getvalue().decode("utf-8-sig").splitlines()[1].startswith("Łódź,")


def refusing(function):
    def call(*arguments):
        if any(str(each).endswith("out.conllu") for each in arguments):
            raise PermissionError(errno.EACCES, "Access is denied")
        return function(*arguments)

    return call


@pytest.mark.parametrize("step", ["open", "replace"])
def test_an_output_that_another_program_holds(cli, monkeypatch, step):
    expected = cli(f"aggregate {PARSERS}").out
    Path("out.conllu").write_text("old")
    monkeypatch.setattr(os, step, refusing(getattr(os, step)))
    error = cli(f"aggregate {PARSERS} -o out.conllu", code=2).err
    assert "open in another program" in error and Path("out.conllu").read_text() == "old"
    kept = [path.read_text("utf-8") for path in Path().glob("new-*") if path.name in error]
    assert kept == [expected] * (step == "replace")


def test_a_closed_pipe_on_windows(cli, monkeypatch):
    class Closed(io.StringIO):
        def write(self, text):
            monkeypatch.setattr(sys, "platform", "win32")
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", Closed())
    assert cli("info --json", code=141).err == ""


@pytest.mark.parametrize(
    ("ending", "magic"),
    [("zst", b"\x28\xb5\x2f\xfd"), ("GZ", b"\x1f\x8b"), ("xz", b"\xfd7z"), ("bz2", b"BZh")],
)
def test_compressed_output(cli, ending, magic):
    cli(f"aggregate {PARSERS} -o out.conllu.{ending}")
    assert Path(f"out.conllu.{ending}").read_bytes().startswith(magic)
    assert (
        ensdep.read(f"out.conllu.{ending}").to_bytes().decode() == cli(f"aggregate {PARSERS}").out
    )
