from ensembench.experiment.studies.files import check_study_files as check_study_files
