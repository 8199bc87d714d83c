"""ONNX Runtime's operators give Python's trees and errors. `.ci/onnx` builds and runs them."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ensdep

LIBRARY = os.environ.get("ENSDEP_ONNX_LIBRARY")
if not LIBRARY:
    pytest.skip("set ENSDEP_ONNX_LIBRARY to the operators' library", allow_module_level=True)

import onnxruntime  # noqa: E402
import torch  # noqa: E402
from onnx import helper  # noqa: E402

each_decoder = pytest.mark.parametrize("name", ["mst", "eisner"])


def session_of(model):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.register_custom_ops_library(LIBRARY)
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def operator(name, inputs, **attributes):
    """A session with one node, whose inputs have any shape."""
    names = [each if each in inputs else "" for each in ("scores", "lengths", "fixed")]
    node = helper.make_node(name.title(), names, ["heads"], domain="ensdep", **attributes)
    *given, heads = (
        helper.make_tensor_value_info(key, helper.np_dtype_to_tensor_dtype(value.dtype), None)
        for key, value in {**inputs, "heads": np.int64(0)}.items()
    )
    graph, versions = helper.make_graph([node], name, given, [heads]), [("", 18), ("ensdep", 1)]
    versions = [helper.make_opsetid(*pair) for pair in versions]
    return session_of(helper.make_model(graph, opset_imports=versions, ir_version=9))


def run(name, inputs, **attributes):
    return operator(name, inputs, **attributes).run(None, inputs)[0]


@each_decoder
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_form_of_input(name, dtype):
    scores = np.random.default_rng(0).normal(size=(40, 31, 31)).round(1).astype(dtype)
    scores[::2, :, 0], lengths, fixed = -1e32, np.arange(40) % 31, np.full((40, 31), -1)
    mask, fixed[:, 2] = (np.arange(31) <= lengths[:, None]).astype(np.int64), 1
    for inputs in [
        {"scores": scores},
        {"scores": scores[:0]},
        {"scores": scores[3]},
        {"scores": scores[3], "lengths": np.array(7)},
        {"scores": scores[3], "lengths": mask[9]},
        {"scores": scores, "fixed": fixed},
        {"scores": scores, "lengths": lengths, "fixed": fixed},
        {"scores": scores, "lengths": mask},
        {"scores": scores, "lengths": mask[:, 1:].copy()},
    ]:
        for options in ({}, {"single_root": False}):
            expected = getattr(ensdep, name)(**inputs, **options)
            np.testing.assert_array_equal(run(name, inputs, **options), expected, strict=True)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"scores": np.full((2, 3, 3), np.nan)}, r"index 0: scores\[1\]\[0\] is NaN"),
        ({"scores": np.full((2, 3, 3), -np.inf)}, "no tree"),
        ({"scores": np.zeros((2, 3, 4))}, "scores: expected the shape"),
        ({"scores": np.zeros((1, 2, 3, 3))}, "scores: expected the shape"),
        ({"scores": np.zeros((2, 3, 3), np.float16)}, "float or double"),
        ({"lengths": np.array([2, 3])}, "index 1: the length"),
        ({"lengths": np.array([2])}, "lengths: expected"),
        ({"lengths": np.array([[1, 1, 1], [1, 0, 1]])}, "index 1, word 2"),
        ({"fixed": np.zeros((2, 2), np.int64)}, "fixed: expected"),
        ({"fixed": np.full((2, 3), 5)}, "word 1"),
    ],
)
def test_bad_input_is_an_error_of_the_run(inputs, message):
    with pytest.raises(Exception, match=message):
        run("mst", {"scores": np.zeros((2, 3, 3)), **inputs})


def test_a_sentence_without_a_tree_may_pass():
    assert run("eisner", {"scores": np.full((2, 2), -np.inf)}, allow_no_tree=1).tolist() == [-1, -1]


def test_threads_share_a_session():
    batches = np.random.default_rng(0).normal(size=(16, 32, 41, 41))
    session = operator("eisner", {"scores": batches[0]})
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda scores: session.run(None, {"scores": scores})[0], batches))
    np.testing.assert_array_equal(found, list(map(ensdep.eisner, batches)))


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
def test_torch_exports_every_argument():
    class Decoders(torch.nn.Module):
        def forward(self, scores, lengths, fixed):
            return (
                ensdep.mst(scores.half(), fixed=fixed, single_root=False),
                ensdep.eisner(scores.double(), lengths, fixed=fixed, allow_no_tree=True),
                ensdep.mst(scores[0]),
            )

    def inputs(count, side):
        fixed = torch.full((count, side), -1)
        fixed[:, 1] = 2
        return torch.randn(count, side, side), torch.arange(count).int() + 2, fixed

    torch.manual_seed(0)
    axes = [dict.fromkeys(range(ndim), torch.export.Dim.DYNAMIC) for ndim in (3, 1, 2)]
    program = torch.onnx.export(Decoders().eval(), inputs(2, 5), dynamic_shapes=axes, dynamo=True)
    given = inputs(6, 12)
    feed = dict(zip(["scores", "lengths", "fixed"], map(torch.Tensor.numpy, given), strict=True))
    found = session_of(program.model_proto).run(None, feed)
    assert [each.tolist() for each in found] == [each.tolist() for each in Decoders()(*given)]
