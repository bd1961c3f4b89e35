"""Admin pages that belong to no one model."""

from django.contrib.admin import AdminSite
from django.urls import URLPattern, path

from evaluations.admin import board, holds, recognizers
from orders.admin import agreements, downloads, originals, pack, results, upload
from orders.api.page import try_the_api
from rulebook.admin import rules


def page_urls(site: AdminSite) -> list[URLPattern]:
    pages = (
        ("upload/", upload.choose, "orders_upload"),
        ("upload/<uuid:token>/", upload.files, "orders_upload_files"),
        ("originals/<slug:kind>/<int:source_id>/", originals.download, "orders_original"),
        ("originals/<slug:kind>/<int:source_id>/page/<int:page>/", originals.page_picture, "orders_original_page"),
        ("holds/", holds.ranking, "evaluations_holds"),
        ("holds/shape/<slug:name>/", holds.shape, "evaluations_shape"),
        ("holds/promote/<int:correction_id>/", holds.promotion, "evaluations_promote"),
        ("holds/decide/<int:proposal_id>/", recognizers.decide, "evaluations_decide"),
        ("guardrails/", board.board, "evaluations_board"),
        ("agreement/", agreements.agreement, "orders_agreement"),
        ("results/", results.results, "orders_results"),
        ("results.<slug:kind>", results.results, "orders_results_export"),
        ("export/<slug:app_label>/<slug:model_name>.<slug:kind>", downloads.export_list, "export_list"),
        ("pack/", pack.pack, "orders_pack"),
        ("api/", try_the_api, "orders_api"),
        ("rules/", rules.rules, "rulebook_rules"),
    )
    return [path(route, site.admin_view(view), name=name) for route, view, name in pages]
