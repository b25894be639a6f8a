from django.urls import path

from webapp.methods import views

app_name = "methods"
urlpatterns = [path("", views.methods, name="methods")]
