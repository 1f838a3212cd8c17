"""Runs gpt2.c on a tiny model with seeded weights. It needs no package and no download.

usage: gpt2_test.py COMMAND...      compares the program's tokens with EXPECTED
       gpt2_test.py --transformers  prints the tokens of transformers, for FIRST_TWO and EXPECTED
"""

from __future__ import annotations

import math
import random
import struct
import subprocess
import sys
import tempfile
from array import array
from pathlib import Path

from gpt2_export import tensor_names, write

DEPTH, HEADS, WIDTH, CONTEXT, VOCABULARY = 2, 3, 24, 22, 61
PROMPT = [7, 60, 0, 33, 7]
# The context is full before the program has its 20 tokens.
EXPECTED = [11, 42, 13, 42, 13, 42, 42, 13, 10, 13, 30, 13, 9, 42, 13, 42, 42]
FIRST_TWO = [11, 10]  # the likeliest tokens after the prompt
SKIPPED = 77


def seeded_tensors() -> dict[str, array[float]]:
    d = WIDTH
    block = [(1, d), (d, 3 * d), (d, d), (1, d), (d, 4 * d), (4 * d, d)]
    shapes = [(VOCABULARY, d), (CONTEXT, d)]
    for rows, cols in block * DEPTH + [(1, d)]:
        shapes += [(rows, cols), (1, cols)]

    chance = random.Random(2)
    tensors = {}
    for name, (rows, cols) in zip(tensor_names(DEPTH), shapes, strict=True):
        is_gain = "ln_" in name and name.endswith("weight")
        spread = 0.5 if rows == 1 else 6 / math.sqrt(rows)
        values = (is_gain + spread * (chance.random() - 0.5) for _ in range(rows * cols))
        tensors[name] = array("f", values)
    return tensors


def file_contents() -> bytes:
    numbers = [DEPTH, HEADS, WIDTH, CONTEXT, VOCABULARY, len(PROMPT), *PROMPT]
    header = struct.pack(f"=4s{len(numbers)}i", b"GPT2", *numbers)
    return header + b"".join(tensor.tobytes() for tensor in seeded_tensors().values())


def ask_transformers(path: Path) -> int:
    import torch
    from transformers import GPT2Config, GPT2LMHeadModel

    sizes = dict(n_layer=DEPTH, n_head=HEADS, n_embd=WIDTH, n_positions=CONTEXT)
    config = GPT2Config(**sizes, vocab_size=VOCABULARY, bos_token_id=0, eos_token_id=0)
    model = GPT2LMHeadModel(config).eval()
    state = model.state_dict()
    for name, values in seeded_tensors().items():
        state[name].copy_(torch.tensor(values).view_as(state[name]))
    write(path, model, PROMPT)
    assert path.read_bytes() == file_contents()

    tokens = list(PROMPT)
    while len(tokens) < CONTEXT:
        best = model(torch.tensor([tokens])).logits[0, -1].topk(2)
        assert best.values[0] - best.values[1] > 1e-3, "rounding could change the token"
        if tokens == PROMPT:
            print(best.indices.tolist())
        tokens.append(int(best.indices[0]))
    print(tokens[len(PROMPT) :])
    return 0


def check(command: list[str], path: Path) -> int:
    def run(contents: bytes, *more: str) -> subprocess.CompletedProcess[str]:
        path.write_bytes(contents)
        return subprocess.run([*command, str(path), *more], capture_output=True, text=True)

    whole = file_contents()
    done = run(whole)
    print(done.stdout, done.stderr)
    if done.returncode == SKIPPED:
        return SKIPPED
    assert done.returncode == 0 and [int(word) for word in done.stdout.split()] == EXPECTED

    # The two likeliest tokens are drawn, in a way that only the seed decides.
    drawn = [run(whole, "2", str(seed)).stdout.split() for seed in (1, 2, 1)]
    assert drawn[0] == drawn[2] != drawn[1] and len(drawn[1]) == len(EXPECTED), drawn
    assert all(int(tokens[0]) in FIRST_TWO for tokens in drawn), drawn

    for damaged in (b"", whole[:-1], whole + b"\0"):
        done = run(damaged)
        assert done.returncode == 1 and "cannot read" in done.stderr, done
    return 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "tiny.bin"
        if sys.argv[1:] == ["--transformers"]:
            sys.exit(ask_transformers(file))
        sys.exit(check(sys.argv[1:], file))
