from django.urls import path

from webapp.fitting import views

app_name = "fitting"
urlpatterns = [
    path("", views.model_list, name="list"),
    path("fit/", views.fit, name="fit"),
    path("import/", views.import_model, name="import"),
    path("evaluate/", views.evaluate, name="evaluate"),
    path("compare/", views.compare, name="compare"),
    path("locators/<uuid:dataset_id>/", views.compare_locators, name="compare_locators"),
    path("evaluations/<uuid:evaluation_id>/", views.evaluation_page, name="evaluation"),
    path("evaluations/<uuid:evaluation_id>/progress/", views.progress, name="progress"),
    path("evaluations/<uuid:evaluation_id>/delete/", views.delete_evaluation, name="delete_evaluation"),
    path("<slug:model_id>/activate/", views.activate, name="activate"),
    path("<slug:model_id>/read-all-again/", views.read_all_again, name="read_all_again"),
    path("<slug:model_id>/export/", views.export, name="export"),
    path("<slug:model_id>/delete/", views.delete, name="delete"),
]
