format: 1
title: A sample course
