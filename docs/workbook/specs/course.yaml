format: 1
title: The workbook
