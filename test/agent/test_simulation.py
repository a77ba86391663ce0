"""A few seconds of the simulation. `npm run simulate` runs more."""

import unittest
from unittest import mock

from simulation.promise import Broken
from simulation.put_back import FAULTS
from simulation.services import story_of


def breaks(story):
    try:
        story.play()
    except Broken:
        return True
    return False


@mock.patch("os.fsync", mock.Mock())
class SimulationTest(unittest.TestCase):
    def test_the_promise_holds(self):
        for story in map(story_of, range(25)):
            try:
                story.play()
            except Broken as error:
                self.fail(f"{story.text()}\n{error}\nReplay it: npm run simulate -- --seed {story.seed}")

    def test_a_seed_replays(self):
        stories = [story_of(7), story_of(7)]
        for story in stories:
            story.play()
        self.assertEqual(*(story.text(last=0) for story in stories))

    def test_it_finds_each_fault_that_is_put_back(self):
        for name, story, seed, fault in FAULTS:
            with self.subTest(name), fault:
                # A change to the core or the world moves what a seed does, and the search for another takes minutes.
                finder = next((later for later in range(seed, seed + 1000) if breaks(story(later))), None)
                self.assertIsNotNone(finder, "no seed finds it")
                self.assertLess(finder, seed + 20, f"give it seed {finder} in simulation/put_back.py")
