"""CPU seconds for one declined application: reasons and options, once the model is ready."""

import time

import numpy as np
import pytest

from tests.lending import bank
from tests.lending.public_files import lender
from xai_desktop.engine.steps import finish
from xai_desktop.examples import load_example
from xai_desktop.lending.policy import example_policy


def measure(name, policy, estimator, table, count=30):
    decider, applicants = bank.ready(policy, estimator, table)
    seconds = []
    for row in range(len(applicants)):
        inputs = applicants.at(row).inputs
        if len(seconds) > count:
            break
        if not decider.application(inputs).try_out({}).approved:
            started = time.process_time()
            finish(decider.application(inputs).decide())
            seconds.append(time.process_time() - started)
    first, rest = seconds[0], seconds[1:]
    print(f"{name}: first {first:.2f} s, then median {np.median(rest):.2f}, most {max(rest):.2f}")


def main():
    loans = load_example("loans")
    measure("loans", example_policy("loans").read_text(encoding="utf-8"), loans.model, loans.rows)
    for name in ("german", "hmeq"):
        try:
            it = lender(name)
        except pytest.skip.Exception as absent:
            print(f"{name}: {absent}")
        else:
            measure(name, it.policy, it.estimator, it.inputs)


if __name__ == "__main__":
    main()
