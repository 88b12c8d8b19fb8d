"""Jobs for test_jobs.py. The worker imports them by name."""

import os
import time

from models.errors import InputError


def quick(report, value):
    print("a library's chatter")
    report(share=1.0)
    return {"value": value, "process": os.getpid(), "niceness": os.nice(0)}


def slow(report, value):
    for _ in range(3000):
        report(process=os.getpid())
        time.sleep(0.01)
    return {"value": value}


def refuses(report):
    raise InputError("Too few labels.")
