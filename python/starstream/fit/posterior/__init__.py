"""Posteriors from a bank of simulations. docs/posterior.md has the method.

The runs:        `rounds` chooses them, `runs` makes them, `bank` keeps them, `entries` makes numbers of them.
The statistics:  `learner`, `emulator`, `likelihood`, `sampler`, `inference` and `calibration`.
The result:      `study` joins those into `findings`, with the help of `masses` and `diagnosis`.
The ways in:     `command` and `function`.
The ways out:    `report`, `figures` and `output`.
"""
