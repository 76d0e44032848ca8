"""The default run's time on a large two-mode table."""

from common import DATA, best_time

import planted
from planted.models import PlantedRing


def times():
    for warm_up in (PlantedRing(600, 600, 12, 12, 0.01), PlantedRing(60, 40, 15, 10)):
        planted.detect(warm_up.sample(rng=0).data, rng=0, resamples=19)
    path = DATA / "networks" / "cit-HepTh.txt.gz"
    seconds = best_time(lambda: planted.detect(path, two_mode=True, rng=0), warm=False)
    yield "Default run on cit-HepTh as a two-mode table", seconds
