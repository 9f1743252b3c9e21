import io
import json

import pytest

from duepost_tools.deploy import protection
from duepost_tools.local.template import Template
from tests.deploy.cloudformation import change

EMAIL = "you@example.com"


def test_a_first_deployment_ends_with_the_address_a_key_and_the_next_step(deploy, aws):
    said = deploy(EMAIL)
    assert "Console: https://duepost.test\nAdmin key: dp_first\n" in said
    assert said.endswith("export DUEPOST_API_KEY=dp_first\n  duepost account add\n")
    assert aws.parameters["NotifyEmail"] == EMAIL


@pytest.mark.parametrize(
    ("email", "arguments", "cause"),
    [
        ("", "", "nobody would hear"),
        ("", "--parameter-overrides NotifyEmail=", "nobody would hear"),
        ("you", "", "'you' is not an email address"),
        ("you@example", "", "not an email address"),
        ("a@example.com,b@example.com", "", "not an email address"),
        ("You <you@example.com>", "", "not an email address"),
        (EMAIL, "--parameter-overrides NotifyEmail=b@example.com", "different addresses"),
        (EMAIL, "--parameter-overrides Pause=true", "Unknown parameter Pause"),
        (EMAIL, "--parameter-overrides Paused=yes", "must be true or false"),
        (EMAIL, "--parameter-overrides Paused", "NAME=VALUE"),
        (EMAIL, "--guided", "--guided is not an option"),
        (EMAIL, "--region 'eu", "can't be split"),
        (EMAIL, "--stack-name my_posts", "stack name 'my_posts'"),
    ],
)
def test_a_bad_request_is_refused_before_the_build(deploy, aws, email, arguments, cause):
    assert cause in deploy(email, arguments, refused=True)
    assert not aws.builds and aws.status is None


@pytest.mark.parametrize(
    "arguments",
    [
        "--parameter-overrides Paused=true MaxAttempts=5",
        "--parameter-overrides 'Paused=true MaxAttempts=5'",
        "--parameter-overrides ParameterKey=Paused,ParameterValue=true MaxAttempts=5",
        "--parameter-overrides Paused=true --no-confirm-changeset --parameter-overrides "
        "MaxAttempts=5",
    ],
)
def test_later_deployments_change_only_what_they_name_and_make_no_key(deploy, aws, arguments):
    deploy(EMAIL, "--parameter-overrides DigestSeconds=30")
    before = aws.parameters
    deploy(arguments=arguments)
    said = deploy()
    assert aws.parameters == before | {"Paused": "true", "MaxAttempts": "5"}
    assert "The stack is paused" in said and "dp_" not in said and len(aws.keys) == 1


def test_the_address_can_be_set_and_removed_as_a_parameter(deploy, aws):
    deploy(arguments=f"--parameter-overrides NotifyEmail={EMAIL}")
    assert aws.parameters["NotifyEmail"] == EMAIL
    assert "No email address is set" in deploy(arguments="--parameter-overrides NotifyEmail=")


def test_a_parameter_that_the_stack_lacks_gets_its_default(deploy, aws):
    deploy(EMAIL)
    del aws.parameters["DigestSeconds"]
    deploy()
    assert aws.parameters["DigestSeconds"] == "15"


def test_email_counts_only_on_the_command_line(deploy, aws):
    assert "nobody would hear" in deploy("git@example.com", origin="environment", refused=True)
    deploy(EMAIL)
    assert "Ignoring EMAIL" in deploy("git@example.com", origin="environment")
    assert aws.parameters["NotifyEmail"] == EMAIL
    assert "sends to o'neil+a@example.com" in deploy("o'neil+a@example.com")


def test_saved_parameters_are_pointed_out_and_not_sent(deploy, aws, checkout):
    deploy(EMAIL, "--parameter-overrides Paused=true")
    with (checkout / "samconfig.toml").open("a") as config:
        config.write("""parameter_overrides = 'Paused="false" NotifyEmail=""'\n""")
    assert "Ignoring parameter_overrides" in deploy()
    assert (aws.parameters["Paused"], aws.parameters["NotifyEmail"]) == ("true", EMAIL)


def test_nothing_to_change_is_no_failure(deploy, aws):
    deploy(EMAIL)
    aws.changes = []
    said = deploy()
    assert "nothing to change" in said and "Console: " in said
    assert aws.executed == 1 and not aws.change_set


def test_a_first_deployment_that_rolled_back_says_why_and_can_be_repeated(deploy, aws):
    aws.failure = "Not authorized to make a role"
    said = deploy(EMAIL, refused=True)
    assert "Api: Not authorized to make a role" in said and "cancelled" not in said
    assert "nobody would hear" in deploy(refused=True)
    assert "Admin key: dp_first" in deploy(EMAIL) and aws.status == "CREATE_COMPLETE"


def test_an_upgrade_that_rolled_back_names_only_its_own_cause(deploy, aws):
    deploy(EMAIL)
    aws.failure = "The first cause"
    deploy(refused=True)
    aws.failure = "The second cause"
    said = deploy(refused=True)
    assert "The second cause" in said and "The first cause" not in said
    deploy()
    assert (aws.status, aws.parameters["NotifyEmail"]) == ("UPDATE_COMPLETE", EMAIL)


def test_the_run_after_an_interruption_waits_and_gives_the_first_key(deploy, aws):
    aws.interrupt = True
    assert "Interrupted" in deploy(EMAIL, refused=True) and not aws.keys
    aws.changes = []
    said = deploy(EMAIL)
    assert "CREATE_IN_PROGRESS. Waiting" in said and "Admin key: dp_first" in said
    assert aws.policy == protection.STACK_POLICY


def test_a_refused_change_set_says_why_and_leaves_a_first_deployment_to_make(deploy, aws):
    aws.refusal = "The transform failed"
    assert "The transform failed" in deploy(EMAIL, refused=True)
    aws.refusal = None
    assert "nobody would hear" in deploy(refused=True)
    assert "Creating the stack" in deploy(EMAIL)


@pytest.mark.parametrize(
    ("status", "advice"),
    [("UPDATE_ROLLBACK_FAILED", "finish its rollback"), ("DELETE_FAILED", "delete it")],
)
def test_a_stuck_stack_is_left_to_its_owner(deploy, aws, status, advice):
    deploy(EMAIL)
    aws.status = status
    assert advice in deploy(refused=True)
    assert aws.status == status and len(aws.builds) == 1


@pytest.mark.parametrize("status", ["CREATE_COMPLETE", "ROLLBACK_COMPLETE"])
def test_another_stack_of_the_same_name_is_not_touched(deploy, aws, status):
    aws.status = status
    assert "isn't duepost" in deploy(EMAIL, refused=True)
    assert aws.status == status and not aws.builds


@pytest.mark.parametrize("answer", ["y\n", "n\n", "", None])
def test_a_change_set_waits_for_a_yes_when_asked_to(deploy, aws, monkeypatch, answer):
    deploy(EMAIL)
    monkeypatch.setattr("sys.stdin", None if answer is None else io.StringIO(answer))
    agreed = answer == "y\n"
    assert "Modify Api" in deploy(arguments="--confirm-changeset", refused=not agreed)
    assert aws.executed == 1 + agreed and not aws.change_set


@pytest.mark.parametrize("name", ["Table", "TokenKey", "MediaBucket"])
@pytest.mark.parametrize(
    ("how", "harm"),
    [
        ({"action": "Remove"}, "would remove"),
        ({"replacement": "True", "AttributeDefinitions": "Always"}, "would replace"),
        ({"replacement": "Conditional"}, "might replace"),
        (
            {
                "replacement": "Conditional",
                "AttributeDefinitions": "Conditionally",
                "KeySchema": "Conditionally",
            },
            "might replace",
        ),
    ],
)
def test_an_update_that_endangers_the_data_is_refused(deploy, aws, name, how, harm):
    deploy(EMAIL)
    aws.changes = [change("Api"), change(name, **how)]
    assert f"{harm} {name}" in deploy(refused=True)
    assert aws.executed == 1 and not aws.change_set


def test_a_new_index_and_the_replacement_of_other_resources_go_through(deploy, aws):
    deploy(EMAIL)
    index = {"AttributeDefinitions": "Conditionally", "GlobalSecondaryIndexes": "Never"}
    aws.changes = [
        change("Table", replacement="Conditional", **index),
        change("MediaBucket"),
        change("EmailSubscription", replacement="True"),
        change("Webhook", "Remove"),
    ]
    deploy()
    assert aws.executed == 2


def test_the_stack_policy_names_the_templates_data(deploy, aws):
    deploy(EMAIL)
    kinds = ("AWS::DynamoDB::Table", "AWS::KMS::Key", "AWS::S3::Bucket")
    resources = Template.load().document["Resources"]
    data = {f"LogicalResourceId/{n}" for n, each in resources.items() if each["Type"] in kinds}
    [denial] = [each for each in json.loads(aws.policy)["Statement"] if each["Effect"] == "Deny"]
    assert set(denial["Resource"]) == data
    assert set(denial["Action"]) == {"Update:Replace", "Update:Delete"}


def test_an_older_stack_gets_the_policy_before_its_update_and_an_owners_policy_stays(deploy, aws):
    deploy(EMAIL)
    aws.policy, aws.failure = None, "Any cause"
    deploy(refused=True)
    assert aws.policy == protection.STACK_POLICY
    aws.policy = "The owner's"
    deploy()
    assert aws.policy == "The owner's"
