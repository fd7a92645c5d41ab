import gc

from streamlit.testing.v1 import AppTest


def cohort_page():
    from graphgonet_dashboard.views.cohort import page

    page()


def texts(elements):
    return " ".join(element.value for element in elements).replace("\\", "")


def open_tab(app, tab):
    app.query_params["tab"] = tab
    assert not app.run().exception
    return app


def test_labels_are_mapped_to_classes_and_forgotten_with_the_samples():
    app = AppTest.from_function(cohort_page, default_timeout=60)
    open_tab(app, "Accuracy").button[0].click().run()
    assert "need your samples' labels" in texts(app.info)
    assert "each sample's call stands for its class" in texts(open_tab(app, "Clusters").caption)

    samples = [each.sample for each in app.session_state["caseload"].batch.samples]
    rows = [f"{name},{'normal' if name[13:15] == '11' else 'tumour'}" for name in samples]
    box = next(box for box in open_tab(app, "Accuracy").file_uploader if box.label == "Labels")
    box.set_value(("mine.csv", "\n".join(["id,group", *rows]).encode(), "text/csv")).run()
    assert "of 5 samples" in texts(app.markdown) and "stand for no class" in texts(app.markdown)
    next(box for box in app.multiselect if "tumour" in box.label).set_value(["BRCA", "COADREAD"]).run()
    assert "of 12 samples" in texts(app.markdown) and "stand for no class" not in texts(app.markdown)
    assert "the term selected most often" in texts(open_tab(app, "Terms").markdown)
    assert set(app.query_params) == {"tab"}

    next(button for button in app.button if button.label == "Forget all").click().run()
    gc.collect()
    assert not app.session_state["cohort-views"] and "cohort boxes" not in app.session_state
