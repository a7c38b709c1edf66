from unpaired.ui.html import write_page


def results(model, items, lengths):
    return (model.predict(items),)


def write(path, model, text):
    write_page(path, "tasks/caesar/view.html", model.report_, text=text)
