"""A classifier's items on their way in and its labels on their way out, for the commands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from unpaired.core.alphabet import Alphabet
from unpaired.core.errors import InputError
from unpaired.io.audio import is_audio
from unpaired.io.items import ItemFile
from unpaired.tasks.classify.labels import SUFFIXES, Labelling
from unpaired.ui import items, options
from unpaired.ui.delivery import Delivery, Write, view_of
from unpaired.ui.terminal import exit_by

if TYPE_CHECKING:
    from unpaired.tasks.classify.audio.recordings import Recordings
    from unpaired.tasks.classify.inference import Inference
    from unpaired.tasks.classify.model import SequenceClassifier
    from unpaired.tasks.classify.state import State


@dataclass(frozen=True)
class Source:
    file: ItemFile
    recordings: "Recordings | None"
    format: str

    @classmethod
    def read(
        cls,
        path: Path,
        delivery: Delivery,
        others: list[Path | None],
        format: Sequence[str],
        prior: Path | None = None,
        state: "State | None" = None,
        **columns: Any,
    ) -> Self:
        """Read items to fit under ``prior``, or for the model with this ``state``.

        Outputs that could not be written, or would replace ``others``, are refused first.
        """
        sources = [path, prior, *others]
        chosen = ["csv", *options.among(format, options.AUDIO_FORMATS, "on a classifier")][-1]
        if not is_audio(path):
            options.no_effect(["format"], "except on audio")
            delivery.check(SUFFIXES, sources)
            features = state.features if state else ()
            return cls(items.read(path, delivery, features=features, **columns), None, chosen)

        from unpaired.tasks.classify.audio.recordings import Recordings

        if state and not state.audio:
            raise InputError(f"{path}: the model was not trained on audio; give items like its own")
        options.no_effect(columns, "on audio")
        options.check_targets([delivery.save, delivery.report], sources)
        recordings = Recordings.read(path, state.audio if state else None, prior, delivery.tell)
        if delivery.output:
            recordings.check_output(delivery.output, chosen, sources)
        else:
            options.no_effect(["format"], "without -o")
        return cls(ItemFile(recordings.items, [], [], None, {}), recordings, chosen)

    def deliver(
        self, model: "SequenceClassifier", inference: "Inference", delivery: Delivery
    ) -> None:
        report, confidence = inference.report, inference.posteriors.max(axis=1)
        labels, file = model.classes_[inference.posteriors.argmax(axis=1)], self.file
        write: Write
        skipped = {"skipped": self.recordings.skipped} if self.recordings else {}
        if self.recordings:
            text = self.recordings.text(labels)
            write = partial(
                self.recordings.write, format=self.format, labels=labels, confidence=confidence
            )
        else:
            text = "\n".join(map(Alphabet.of([model.classes_]).spell, file.items.split(labels)))
            write = Labelling(labels, confidence, file.names, text, report.verdict, file.kept).write
        view = view_of(model, inference)
        delivery.send(
            report,
            {"output": text, **skipped},
            f"{text}\n",
            write=write,
            view=view,
            save=model.save,
        )
        exit_by(report.verdict)
