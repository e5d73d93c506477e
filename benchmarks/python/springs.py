"""A spring on each of some DOFs. Usage: springs.py listen|join ADDRESS DOFS [BUNDLE]"""

import sys

import seam

STIFFNESS = 5e5
way, address, dofs, *bundle = sys.argv[1:]


class Springs(seam.Node):
    points = {f"p{i}": ["ux"] for i in range(int(dofs))}

    def start(self, setup: seam.Setup) -> seam.Matrices:
        if len(self.points) == 1:
            return seam.Matrices(STIFFNESS)
        from scipy.sparse import identity  # type: ignore[import]

        return seam.Matrices(STIFFNESS * identity(len(self.points)))

    def respond(self, trial: seam.Trial) -> seam.Array:
        return STIFFNESS * trial.displacement


listen, join = (address, None) if way == "listen" else (None, address)
certs, admit = (bundle[0], ["hub"]) if bundle else (None, [])
seam.serve(Springs, listen, join=join, certs=certs, admit=admit)
