"""How held-out rows fall into the zones."""

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.decision.zones import ZONES, Zones
from rarestack.evaluation.evidence import STACK
from rarestack.evaluation.metrics import Scored
from rarestack.settings.sections import Threshold


def zone_table(zones: Zones, scored: Scored) -> pd.DataFrame:
    return _shares(zones.place(scored.risk), scored.event, scored.weights)


def refitted_zone_table(scores: pd.DataFrame, rule: Threshold) -> pd.DataFrame:
    """From `held_out_scores`, each row by the cut-offs of its own fold."""
    zoned = []
    for _, lines in scores[scores["model"] == STACK].groupby(["repeat", "fold"]):
        inner, held = lines[lines["is_inner"]], lines[~lines["is_inner"]]
        event, risk, weight = (inner[name].to_numpy() for name in ("event", "risk", "weight"))
        zones = Zones.choose(event, risk, rule, weight)
        zoned.append(held.assign(zone=zones.place(held["risk"].to_numpy())))
    lines = pd.concat(zoned)
    return _shares(*(lines[name].to_numpy() for name in ("zone", "event", "weight")))


def _shares(zone: Array, event: Array, weight: Array) -> pd.DataFrame:
    people, events = (
        pd.Series(np.bincount(zone, own, len(ZONES)), ZONES) for own in (weight, weight * event)
    )
    shares = {
        "share_of_people": people / people.sum(),
        "share_of_events": events / events.sum(),
        "share_of_non_events": (people - events) / (people - events).sum(),
        "event_rate": events / people,
    }
    return pd.DataFrame(shares).rename_axis("zone").reset_index()
