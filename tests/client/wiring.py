import httpx

from duepost.client import Client
from duepost_tools.local.aws.sandbox import answer_http

URL = "https://duepost.test"


def transport(world, api=None):
    """Reaches the API, through `api` if that is given, and the bucket."""

    def handle(request):
        if request.url.host == "duepost.test":
            return (api or world.stack.transport().handle_request)(request)
        assert "Authorization" not in request.headers
        status, _, body = answer_http(
            "POST", request.url.path, request.headers.items(), request.content
        )
        return httpx.Response(status, content=body)

    return httpx.MockTransport(handle)


def client_of(world, role="admin", api=None, accounts=None):
    about = {"name": role, "role": role, "accounts": accounts}
    key = world.ok(world.api.post("/v1/keys", json=about))["secret"]
    return Client(URL, key, transport=transport(world, api))
