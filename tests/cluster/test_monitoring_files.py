"""The files in monitoring/ and their manual, against a real group's metrics."""

import re
from pathlib import Path

from rig.patience import retried

REPOSITORY = Path(__file__).parents[2]


def named_in(*files):
    text = "".join((REPOSITORY / file).read_text() for file in files)
    return set(re.findall(r"\bsettle_cluster_[a-z_]+", text))


def test_they_name_a_leaders_metrics_and_no_others(group):
    def check():
        names = {series.partition("{")[0] for series in group.await_whole().metrics()}
        existing = {name for name in names if name.startswith("settle_cluster_")}
        assert named_in("monitoring/alerts.yml", "monitoring/dashboard.json") == existing
        assert named_in("docs/monitoring.md") == existing

    retried(check)
