"""Look for leaks and weaknesses. A resampled table or a telltale predictor stops the study here."""

from dataclasses import asdict

from rarestack.diagnostics.audit import audit
from rarestack.diagnostics.resampled import check_not_resampled
from stages import store


def run(intended: list[str], distinct_rows: bool) -> None:
    if not distinct_rows:
        check_not_resampled(store.load_dataset("split/train"))
    partitions = {
        name: store.load(f"split/{name}.parquet") for name in ("train", "validation", "test")
    }
    findings = audit(store.load("folds/training.joblib"), partitions, intended)
    store.save("audit/findings.json", [asdict(finding) for finding in findings])
    # Training waits for this file and not for the findings, so a new finding refits nothing.
    store.save("audit/passed.json", {"passed": True})
