"""LTI 1.3 and LTI Advantage, from the tool's side.

A platform opens /lti/login, is sent back for a signed launch (`handshake`), and posts that to
/lti/launch. `launch` turns it into a course, a member and an assignment. From then on `outbox`
sends the scores back and `members` reads the roster, both from a worker.
"""
