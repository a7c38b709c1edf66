"""The paper's experiments, one file each."""

# Each name's function, which is imported only to be run: the command line lists these at start.
EXPERIMENTS = {
    "permutation": "permutation:run",
    "char-cipher": "ciphers:run_characters",
    "word-cipher": "ciphers:run_words",
    "en-es": "en_es:run",
    "xyh": "xyh:run",
    "gan-mnist": "gan_mnist:run",
    "one-shot": "one_shot:run",
    "identifiability": "identifiability:run",
}
