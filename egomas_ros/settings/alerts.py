"""The `alerts` section."""

from pydantic import Field, SecretStr, field_validator

from egomas_ros.settings.section import Section


class AlertsSettings(Section):
    """Who hears of the watches' alerts, beside the console and the ROS topic."""

    notify: list[SecretStr] = Field(
        default=[],
        max_length=20,
        description="Apprise URLs, like `ntfys://HOST/TOPIC`. They are never logged or shown.",
    )
    per_minute: int = Field(
        default=10,
        ge=1,
        le=600,
        description="Messages a minute to each URL, at most. More alerts share a message.",
    )

    @field_validator("notify", mode="before")
    @classmethod
    def _one_as_a_list(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given
