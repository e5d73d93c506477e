import sys

import seam


class Spring(seam.Node):
    def respond(self, trial: seam.Trial) -> seam.Array:
        return 5e5 * trial.displacement


seam.serve(Spring, *sys.argv[1:])
