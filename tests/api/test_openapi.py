import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings, strategies
from openapi_spec_validator import validate
from schemathesis import GenerationMode, checks

from duepost.web.api.routing import ROUTES
from duepost.web.app import create_app
from tests.accounts.steps import set_app, stranger

EXAMPLES = 6


def test_the_description_is_valid_openapi_and_has_every_route(world):
    description = world.ok(stranger(world).get("/openapi.json"))
    validate(description)
    described = {(verb.upper(), path) for path, at in description["paths"].items() for verb in at}
    assert described == {(route.method, route.path) for route in ROUTES}


def test_the_description_allows_plain_strings_in_requests_only(world):
    schemas = world.ok(stranger(world).get("/openapi.json"))["components"]["schemas"]

    def takes_strings(name, field):
        forms = schemas[name]["properties"][field]["items"].get("anyOf", ())
        return any(form.get("type") == "string" for form in forms)

    for name in "NewPost", "NewCrosspost", "PostBody":
        assert takes_strings(name, "media") and takes_strings(name, "replies")
    assert takes_strings("ContentInput", "media") and not takes_strings("PostView", "media")


def test_generated_requests_meet_no_server_error_and_get_the_described_replies(world):
    set_app(world)
    schema = schemathesis.openapi.from_wsgi("/openapi.json", create_app())
    statuses = []
    # Whatever removes the account comes last.
    for route in sorted(ROUTES, key=lambda route: route.method == "DELETE"):
        for mode in GenerationMode:
            statuses += fuzz(world, schema[route.path][route.method], mode)
    assert {200, 201, 404, 409, 422} <= set(statuses)


def fuzz(world, operation, mode):
    if mode is GenerationMode.NEGATIVE and not (operation.body or operation.query):
        return []
    real = {"account": "bakery"}
    if "{post_id}" in operation.path:
        real["post_id"] = world.add(draft=True)
    statuses = []

    @seed(1)
    @settings(
        max_examples=EXAMPLES,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy(mode), strategies.sampled_from([True, True, False]))
    def send(case, is_aimed):
        # Made-up ids would stop nearly every request at a 404.
        for given_fields in (case.path_parameters, case.query, case.body):
            if is_aimed and isinstance(given_fields, dict):
                given_fields.update({name: real[name] for name in real.keys() & given_fields})
        reply = case.call_and_validate(
            headers={"Authorization": world.api.headers["Authorization"]},
            checks=[
                checks.not_a_server_error,
                checks.content_type_conformance,
                checks.response_schema_conformance,
            ],
        )
        statuses.append(reply.status_code)

    send()
    return statuses
