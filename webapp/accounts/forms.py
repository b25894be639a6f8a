from django.contrib.auth.forms import UserCreationForm

from webapp.accounts.models import User


class NewAccountForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ("username",)
