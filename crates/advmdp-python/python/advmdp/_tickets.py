"""Why a vote can be refused."""


class TicketError(ValueError):
    """The ticket can't be voted on. Nothing has changed."""


class UnknownTicket(TicketError):
    """The arena never gave it out."""


class ExpiredTicket(TicketError):
    """Its time for a vote has passed."""


class AlreadyVoted(TicketError):
    """It has had its vote, which stands."""
