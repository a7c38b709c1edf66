from string import ascii_lowercase as letters

from unpaired.core.estimator import Estimator
from unpaired.core.report import Finding, Report, grade
from unpaired.priors.bundled import as_prior

LEAD = 10  # nats: the best shift must be some 20,000 times as likely as the next


def shifted(text, shift):
    return text.translate(str.maketrans(letters[shift:] + letters[:shift], letters))


class Caesar(Estimator):
    def __init__(self, prior="en", *, progress=False):
        self.prior, self.progress = prior, progress

    def fit(self, text, y=None):
        prior, bare = as_prior(self.prior), "".join(c for c in text if c in letters)
        scores = [prior.log_prob(shifted(bare, shift)) for shift in range(len(letters))]
        second, best = sorted(scores)[-2:]
        finding = Finding(grade(best - second > LEAD), f"It leads by {best - second:.0f} nats.")
        self.shift_, self.report_ = scores.index(best), Report([finding])
        return self

    def predict(self, text):
        self._check_fitted()
        return shifted(text, self.shift_)

    def _contents(self):
        return {"shift": self.shift_, "report": self.report_.to_dict()}, {}

    @classmethod
    def _from_saved(cls, saved):
        model = cls()
        model.shift_, model.report_ = saved.meta["shift"], Report._from_dict(saved.meta["report"])
        return model
