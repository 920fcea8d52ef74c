order_number: The number of the customer's order
email: The email address on the customer's account
name: The customer's full name
postcode: The postcode of the customer's address
amount: The amount of money that the customer was charged
product:
  description: What the customer is asking about
  values: [coffee, grinder, subscription, gift card]
