"""Two gloo ranks under DistributedDataParallel, beside one process with the whole batch."""

from functools import partial

import torch
from torch import distributed, multiprocessing, nn

import planted
import unpaired as up

LOSSES = {
    "ngram": up.NGramLoss,
    "likelihood": up.LikelihoodLoss,
    "generative": partial(up.LikelihoodLoss, generative=True),
    "adversarial": up.AdversarialLoss,
    "paper's critic": partial(up.AdversarialLoss, recipe="paper"),
}
LENGTHS = torch.tensor([40, 25, 33, 2])
SPLITS = (1, 3)  # after the second, one rank has no sequence as long as a window


def trained(make_loss, rows, wrap=lambda network: network):
    """The loss and the gradient on a second step, by which a critic has learned too."""
    generator = torch.Generator().manual_seed(0)
    network, loss = nn.Linear(6, 4, bias=False).double(), make_loss(planted.prior())
    nn.init.normal_(network.weight, generator=generator)
    items, wrapped = torch.randn(4, 40, 6, generator=generator).double(), wrap(network)
    for _ in range(2):
        network.zero_grad()
        (value := loss(wrapped(items[rows]), LENGTHS[rows])).backward()
    return value.detach(), network.weight.grad


def as_rank(rank, folder):
    distributed.init_process_group("gloo", f"file://{folder}/meeting", world_size=2, rank=rank)
    results = {}
    for split in SPLITS:
        rows = slice(split, None) if rank else slice(split)
        for name, loss in LOSSES.items():
            results[name, split] = trained(loss, rows, nn.parallel.DistributedDataParallel)
    if rank == 0:  # these would hang if they waited for the other
        results["alone"] = trained(partial(up.NGramLoss, across_ranks=False), slice(None))
        with torch.no_grad():
            up.LikelihoodLoss(planted.prior())(torch.zeros(1, 9, 4))
    torch.save(results, folder / f"{rank}.pt")
    distributed.barrier()
    distributed.destroy_process_group()


def test_two_ranks_give_one_processs_loss_and_gradient(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    multiprocessing.spawn(as_rank, (tmp_path,), 2)
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in (0, 1))
    whole = {name: trained(loss, slice(None)) for name, loss in LOSSES.items()}
    torch.testing.assert_close(first.pop("alone"), whole["ngram"])
    for results in first, second:
        torch.testing.assert_close(results, {key: whole[key[0]] for key in first})
