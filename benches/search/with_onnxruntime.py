"""Embed a collection with onnxruntime, as a yardstick for `llmwiki index`.

    pip install onnxruntime "tokenizers<1"
    python with_onnxruntime.py MODEL.onnx TOKENIZER.json DOCUMENTS.jsonl
"""
import json
import sys
import time

import numpy
import onnxruntime
from tokenizers import Tokenizer


def main(model: str, tokenizer_file: str, documents: str) -> None:
    with open(documents) as rows:
        texts = [f"{row['title']} {row['text']}" for row in map(json.loads, rows)]
    began = time.monotonic()
    session = onnxruntime.InferenceSession(model)
    tokenizer = Tokenizer.from_file(tokenizer_file)
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    for text in texts:
        ids = numpy.array([tokenizer.encode(text).ids])
        session.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})
    print(f"{len(texts)} passages, {len(texts) / (time.monotonic() - began):.1f} a second")


if __name__ == "__main__":
    main(*sys.argv[1:])
