from cancerdash.report.documents.patient import patient_page  # noqa: F401
from cancerdash.report.documents.study import study_report  # noqa: F401
