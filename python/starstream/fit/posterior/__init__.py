"""Posteriors from a bank of simulations. docs/posterior-method.md has the method.

The runs:        `rounds`, `region`, `narrowing` and `checks` choose them, `runs` makes them, `bank` keeps
                 them, `stock` hands them out, and `entries` makes numbers of them.
The statistics:  `learner`, `emulator`, `likelihood`, `sampler`, `inference`, `tuning` and `calibration`.
The result:      `study` joins those into `findings`, with the help of `masses`, `diagnosis` and `progress`.
The ways in:     `command` and `function`.
The ways out:    `report`, `figures` and `output`.
"""
