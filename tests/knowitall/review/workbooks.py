"""XLSX files as rows, read and written without the product's code."""

from openpyxl import load_workbook
from xlsxwriter import Workbook


def read_workbook(path):
    header, *rows = load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def write_workbook(path, rows):
    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "d/m/yy"}
    with Workbook(path, options) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([rows[0], *(row.values() for row in rows)]):
            sheet.write_row(number, 0, list(cells))
