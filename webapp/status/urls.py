from django.urls import path

from webapp.status import views

app_name = "status"
urlpatterns = [path("health/", views.health, name="health"), path("status/", views.status, name="status")]
