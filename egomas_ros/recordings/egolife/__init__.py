"""The files of EgoLife and MA-EgoQA."""
