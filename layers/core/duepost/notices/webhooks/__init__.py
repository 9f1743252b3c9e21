"""Webhooks: where else than by email the notices go.

managing    what an admin does with them
queueing    which webhooks hear of a notice
payloads    a notice in each format
delivering  from the queue to the receivers, with retries
sending     one request
addresses   which URLs are allowed
sealing     URLs and secrets at rest
upkeep      what an upgrade, a restore and a data deletion do to them
"""
