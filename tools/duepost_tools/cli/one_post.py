"""How the `duepost post` commands name a post, and the options that they share."""

import click

post_id = click.argument("post_id", metavar="ID")
account_filter = click.option("--account", "-a", help="Only this account, by username or id.")
revision = click.option(
    "--revision", type=int, metavar="N", help="Only if the post is still at this revision."
)
new_time = click.option("--at", metavar="TIME", help="Go out at this time.")
