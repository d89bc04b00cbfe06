module example.org/commons

go 1.26.0
