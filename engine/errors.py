"""The two ways the engine declines to answer. Their messages are plain text, written for the user."""


class Refusal(Exception):
    @property
    def on_a_page(self) -> str:
        """The message for the dashboard and its reports, where advice about Python would be of no use."""
        return str(self)


class InputError(Refusal, ValueError):
    """Bad input. The message names the column, value or line."""


class NotIdentified(Refusal):
    """The graph cannot answer this question. The message says why."""
