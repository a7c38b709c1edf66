import click

from unpaired.core.atomic import write_atomically
from unpaired.io.text import read_text
from unpaired.ui import options
from unpaired.ui.delivery import Delivery, view_of
from unpaired.ui.terminal import exit_by

APPLY_TAKES = set()  # those flags of `apply` that have an effect on this model


@click.command()
@click.argument("file", type=options.EXISTING_FILE)
@options.output("Write the text here, as .txt.")
@options.save
@options.report
def caesar(file, **wanted):
    """Undo a Caesar shift of the small letters in FILE."""
    from unpaired.tasks.caesar.model import Caesar  # here, so that --help stays fast

    apply(Caesar().fit(read_text(file)), file, Delivery(**wanted), [file])


def apply(model, path, delivery, sources):
    delivery.check([".txt"], sources)
    text = model.predict(read_text(path))
    delivery.send(
        model.report_,
        {"output": text},
        text,
        write=lambda target: write_atomically(target, text.encode()),
        view=view_of(model, text),
        save=model.save,
    )
    exit_by(model.report_.verdict)
