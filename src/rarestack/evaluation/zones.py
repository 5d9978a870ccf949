"""How held-out rows fall into the zones."""

import pandas as pd

from rarestack.decision.zones import ZONES, Zones
from rarestack.evaluation.evidence import STACK
from rarestack.evaluation.metrics import Scored
from rarestack.settings.sections import Threshold


def zone_table(zones: Zones, scored: Scored) -> pd.DataFrame:
    lines = {"zone": zones.of(scored.risk), "event": scored.event, "weight": scored.weights}
    return _shares(pd.DataFrame(lines))


def refitted_zone_table(scores: pd.DataFrame, rule: Threshold) -> pd.DataFrame:
    """From `held_out_scores`, each row by the cut-offs of its own fold."""
    zoned = []
    for _, lines in scores[scores["model"] == STACK].groupby(["repeat", "fold"]):
        inner, held = lines[lines["is_inner"]], lines[~lines["is_inner"]]
        event, risk, weight = (inner[name].to_numpy() for name in ("event", "risk", "weight"))
        zones = Zones.choose(event, risk, rule, weight)
        zoned.append(held.assign(zone=zones.of(held["risk"].to_numpy())))
    return _shares(pd.concat(zoned))


def _shares(lines: pd.DataFrame) -> pd.DataFrame:
    counted = lines.assign(events=lines["weight"] * lines["event"]).groupby("zone")
    totals = counted[["weight", "events"]].sum().reindex(ZONES, fill_value=0)
    people, events = totals["weight"], totals["events"]
    shares = {
        "share_of_people": people / people.sum(),
        "share_of_events": events / events.sum(),
        "share_of_non_events": (people - events) / (people - events).sum(),
        "event_rate": events / people,
    }
    return pd.DataFrame(shares).rename_axis("zone").reset_index()
