"""Why a study's run may end early, through no fault of its input."""


class WorkersLost(RuntimeError):
    """A worker was killed, or the cluster went away."""

    def __str__(self) -> str:
        return "A worker was killed, as happens when memory runs out, or the cluster was lost."
