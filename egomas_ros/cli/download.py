"""`egomas download`."""

import logging
from pathlib import Path
from typing import Annotated

from egomas_ros.bringup import service
from egomas_ros.cli._options import TeamFile, option, profile_team
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.settings.team import load_team
from egomas_ros.text.terminal import say

_log = logging.getLogger(__name__)


def command(
    profile: Annotated[
        str | None, option("cpu|jetson|server", "Whose models. Default: cpu.")
    ] = None,
    team_file: TeamFile = None,
    job: Annotated[
        list[str] | None, option("NAME", "Only this job's model, such as caption. May be repeated.")
    ] = None,
    cache: Annotated[
        Path | None, option("DIR", "Where to put them. Default: Hugging Face's cache.")
    ] = None,
) -> None:
    """Download a profile's or a team's models, for a machine that will be offline."""
    from egomas_ros.models import hub

    if profile and team_file:
        raise InputError("give --profile or --team; a team file names its own profile")
    team = profile_team(profile) if profile else load_team(team_file)
    models = dict(hub.jobs(team.models)) if job else hub.jobs_in_use(team)
    if unknown := set(job or ()) - set(models):
        raise InputError(f"--job: {min(unknown)!r} has no model; choose from {', '.join(models)}")
    failed = []
    for name, model in models.items():
        if job and name not in job:
            continue
        if model.url or hub.is_folder(model.name):
            say(f"{name:<11} {model.name}: {'on a server' if model.url else 'a folder'}, skipped")
            continue
        _log.info("Fetching %s.", model.name)
        try:
            say(f"{name:<11} {model.name}: {hub.download(model.name, cache) / 1e6:,.0f} MB")
        except UnavailableError as error:  # The others are still worth having.
            failed.append(str(error))
    if not cache and (read := service.other_cache()):
        _log.warning("%s reads another cache, %s. %s", service.UNIT, read, service.TO_FILL)
    if failed:
        raise UnavailableError("; ".join(dict.fromkeys(failed)))
    if cache:
        _log.info("Where they are used, set HF_HUB_CACHE to this folder: %s", cache)
