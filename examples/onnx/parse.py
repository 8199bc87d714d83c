"""Parse with the exported model as one batch. Neither torch nor the ensdep package is needed.

python examples/onnx/parse.py libensdep_onnx.so FOLDER/parser.onnx < FOLDER/words.txt
"""

import sys

import numpy as np
import onnxruntime

operators, model = sys.argv[1:]
options = onnxruntime.SessionOptions()
options.register_custom_ops_library(operators)
session = onnxruntime.InferenceSession(model, options)

sentences = [[1, *map(int, line.split())] for line in sys.stdin]  # Word 1 is ROOT, and 0 padding.
words = np.zeros((len(sentences), max(map(len, sentences))), np.int64)
for row, sentence in zip(words, sentences, strict=True):
    row[: len(sentence)] = sentence

(heads,) = session.run(["heads"], {"words": words})
for row, sentence in zip(heads, sentences, strict=True):
    print(*row[1 : len(sentence)])
