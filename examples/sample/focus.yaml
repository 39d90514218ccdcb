classes:
  City: {names: [city, town]}
  Country: {names: [country, nation]}
  Metal: {names: [metal]}
relations:
  capitalOf: {arguments: [City, Country], names: [capital]}
