"""Train your own PyTorch network with no labels: NGramLoss in an ordinary loop."""

import numpy as np
import torch
from sklearn.datasets import load_digits
from torch import nn

import unpaired as up

rng = np.random.default_rng(0)
torch.manual_seed(0)

# Make up a task. Two unrelated stretches of English-like text become digits. One is the example
# of what outputs look like; the other is written out in handwritten digits.
english, code = up.load_prior("en"), rng.permutation(26) % 10
outputs, hidden = (
    code[[ord(letter) - ord("a") for letter in english.sample(length, seed)]]
    for seed, length in enumerate([200_000, 20_000])
)
images, truth = load_digits(return_X_y=True)
images = torch.tensor((images - images.mean(axis=0)) / 16, dtype=torch.float32)
held, pool = np.split(rng.permutation(len(truth)), [400])
by_digit = [pool[truth[pool] == digit] for digit in range(10)]
items = images[[rng.choice(by_digit[digit]) for digit in hidden]].view(200, 100, 64)

# From here on, training sees only `items` and `outputs`.
loss = up.NGramLoss(up.NGramPrior(order=3).fit(outputs))
network = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), last := nn.Linear(64, 10))
optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
for step in range(1, 401):
    batch = items[torch.randperm(len(items))[:60]]  # this loss needs thousands of items a step
    optimiser.zero_grad()
    loss(network(batch)).backward()  # logits are (batch, time, classes)
    optimiser.step()
    if step % 50 == 0:
        # Groups often form under the wrong names, and no gradient leads out of that. Rename them.
        with torch.no_grad():
            logits = network(items)
            permutation = loss.best_permutation(logits)
            last.weight[:], last.bias[:] = last.weight[permutation], last.bias[permutation]
        renamed = (permutation != torch.arange(10)).sum()
        print(f"Step {step}: loss {loss(logits):.3f}, {renamed} classes renamed")

guesses = network(images[held]).argmax(dim=1).numpy()
print(f"Error on held-out images: {(guesses != truth[held]).mean():.1%}")
