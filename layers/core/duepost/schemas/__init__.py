"""The API's requests and replies, which the server and the client share."""
