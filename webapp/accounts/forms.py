from django import forms
from django.contrib.auth.forms import UserCreationForm, UsernameField

from webapp.accounts.models import User


class FirstAdministratorForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ("username",)


class NewAccountForm(forms.ModelForm):  # type: ignore[type-arg]
    username = UsernameField(max_length=150)
    is_superuser = forms.BooleanField(
        label="Role", required=False, widget=forms.Select(choices=[("", "Researcher"), ("true", "Administrator")])
    )

    class Meta:
        model = User
        fields = ("username", "is_superuser")

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError("There is an account with that name already.")
        return username
