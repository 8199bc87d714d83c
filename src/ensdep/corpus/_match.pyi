from .arrays import Flags, Int32, Int64

class TangleError(Exception): ...

def pair_words(
    our_words: tuple[Int64, Int64, Flags, Int32],
    their_words: tuple[Int64, Int64, Flags, Int32],
    pieces: Int64,
) -> Int64: ...
def carry_heads(partners: Int64, offsets: Int64, parents: Int64) -> Int32: ...
