"""The ULMFiT lab's default race, through the job queue: `python -m benchmarks.race`."""

import time

from models.data.experiments import built_in, draw_labels
from models.ulmfit import Recipe, queue_race


def main() -> None:
    data = built_in("trec")
    unlabelled = [example.text for example in data.train]
    for seed, worker in enumerate(["cold", "warm"]):
        start, first_point = time.perf_counter(), 0.0
        train = draw_labels(data.train, 100, seed)
        job = queue_race("benchmark", train, data.test, unlabelled, Recipe(), seed)
        while job.active:
            if job.progress.get("From scratch") and not first_point:
                first_point = time.perf_counter() - start
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        print(f"{worker} worker: first point after {first_point:.1f} s, done in {seconds:.0f} s")
        print(f"  accuracy {job.result.accuracy:.1%}")


if __name__ == "__main__":
    main()
