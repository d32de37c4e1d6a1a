"""Forced choices, as a theory other than Bayes must read them."""

from dataclasses import replace

from axioms.support.relation import WEAK
from bayescheck.subjects.subject import Reply, Subject


def untied(subject: Subject) -> Subject:
    """The subject with each tie that only the design forces read as "at least as good".

    Every Bayesian is indifferent there, but an agent who minds ambiguity need not be.
    """
    replies = subject.replies if subject.given is None else subject.given
    if all(reply.picked in ((), reply.links) for reply in replies):
        return subject
    book = subject.book.copy()
    for code in set(subject.codes.tolist()):
        book[code] = _untied(book[code])
    given = None if subject.given is None else list(map(_untied, subject.given))
    return replace(subject, book=book, given=given)


def _untied(reply: Reply) -> Reply:
    pairs = zip(reply.links, reply.picked or reply.links, strict=True)
    links = tuple(link if link == picked else (link[0], WEAK, *link[2:]) for link, picked in pairs)
    return replace(reply, links=links)
