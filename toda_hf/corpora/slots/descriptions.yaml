# Each service is a list of wordings. The first has the publisher's names, and any list of values after ` | `.
# A publisher's slot that is not here is left out, because its labels are too noisy, too vague or too few.

m2m:
  movie:
    - title: Buy tickets for a movie
      slots:
        movie: Title of the movie to see
        theatre_name: Name of the theatre that shows it
        date: Day of the showing
        time: Time at which the showing starts
        num_tickets: Number of tickets to buy | 1 | 2 | 3 | 4 | 5 | 6
    - title: book_cinema_seats
      slots:
        film: Which film does the customer want to watch?
        cinema: Which cinema do they want to go to?
        day: On which day do they want to go?
        showtime: When should the screening begin?
        seats: How many seats do they need?
    - title: box office
      slots:
        title: what is playing
        venue: the movie house
        showDate: date the tickets are for
        startsAt: hour of the show, such as '9 pm'
        qty: ticket count
  restaurant:
    - title: Find a restaurant and reserve a table
      slots:
        restaurant_name: Name of the restaurant
        category: Kind of cuisine that the restaurant serves
        location: Town in which to look for a restaurant
        price_range: How costly the restaurant is | inexpensive | moderately priced | expensive
        rating: Rating or award that the restaurant should have
        meal: Meal that the user wants to eat | breakfast | brunch | lunch | dinner
        date: Day of the reservation
        time: Time of the reservation
        num_people: Number of people in the party
    - title: reserve_table
      slots:
        place: Where does the guest want a table?
        cuisine: What sort of food do they want?
        city: In which city do they want to eat?
        budget: How much do they want to spend?
        reviews: How well reviewed must the place be?
        meal_type: Which meal of the day is it for?
        day: For which day is the booking?
        hour: At what time will they arrive?
        party_size: How many will be dining?
    - title: dining concierge
      slots:
        venue: eatery to book, by name
        foodStyle: style of cooking, such as 'korean'
        area: locality of the search
        priceTier: price level
        quality: required standard or distinction
        sitting: service of the day
        bookingDate: date the table is held for
        bookingTime: hour the table is held for
        covers: head count

multidogo:
  airline:
    - title: airline customer service
      slots:
        name: Name of the passenger
        booking_confirmation_number: Code that confirms an existing booking
        email_address: Email address to send the boarding pass or ticket to
        phone_number: Phone number of the passenger
        departure_city: Place that the flight leaves from
        arrival_city: Place that the flight goes to
        number_of_passengers: How many people are flying
  fastfood:
    - title: ordering fast food for delivery
      slots:
        name: Name of the customer
        address: Street address to deliver the order to
        phonenumber: Number on which the customer can be called
        drink_item: Drink that is ordered
        size: Size of the food or drink
        payment_type: How the customer will pay
  finance:
    - title: bank and credit card support
      slots:
        name: Name of the account holder
        ssn: Social security number, or its last four digits
        account_number: Number of the customer's own bank account
        target_account_number: Number of the account that the money goes to
        address: Postal address of the customer
        transferamount: Amount of money to transfer
        charge_amount: Amount of the disputed charge
        charge_date: Day on which the disputed charge was made
        charge_time: Time of day of the disputed charge
  insurance:
    - title: insurance claims and proof of insurance
      slots:
        name: Name of the policy holder
        ssn: Last digits of the social security number
        policyid: Id of the insurance policy
        claimid: Id of a claim that was filed
        phone_number: Phone number of the policy holder
        email_address: Email address to send documents to
        car_brand: Maker of the insured car
        car_model: Model of the insured car
        car_year: Year in which the car was made
  media:
    - title: cable and internet provider
      slots:
        service_type: Kind of service that the customer wants, such as internet or cable
        datacategoryvalues: Amount of data in the plan
        current_city: City where the customer lives now
        current_zipcode: Zip code of the customer's present home
        new_city: City that the customer is moving to
        new_zipcode: Zip code of the home that the customer is moving to
        username: Name under which the account is held
        ssn: Digits of the customer's social security number
  software:
    - title: company help desk for software, orders and expenses
      slots:
        name: Name of the person who is writing
        company_name: Company that they work for
        password: Their password or PIN
        account_number: Number of their account
        software_name: Program that has a problem
        cost: Amount that was spent
        quantity: Number of items to order

# STAR's lists of values are read from its own files.
star:
  apartment_schedule:
    - title: Schedule the viewing of an apartment
      slots:
        Name: Apartment building to view
        RenterName: Name of the person who wants to rent
        Day: Day of the viewing
        StartTimeHour: Time at which the viewing starts
  apartment_search:
    - title: Search for an apartment
      slots:
        NumRooms: Number of rooms
        Level: Floor that the apartment is on
        Price: Monthly rent that the user will pay
  bank_balance:
    - title: Check the balance of a bank account
      slots: &bank
        FullName: Full name of the account holder
        AccountNumber: Number of the bank account
        PIN: Secret PIN of the account
        DateOfBirth: When the account holder was born
        SecurityAnswer1: Maiden name of the account holder's mother
        SecurityAnswer2: Name of the account holder's childhood pet
  bank_fraud_report:
    - title: Report fraud to a bank
      slots: *bank
  doctor_followup:
    - title: Get a doctor's instructions after a visit
      slots:
        Name: Doctor whom the patient saw
        PatientName: Name of the patient
  doctor_schedule:
    - title: Make an appointment with a doctor
      slots:
        Name: Doctor to see
        PatientName: Name of the patient
        Day: Day of the appointment
        StartTimeHour: Time of the appointment
  hotel_book:
    - title: Book a hotel room
      slots:
        Name: Hotel to stay at
        CustomerName: Name of the guest
        StartDate: Day of the month on which the guest arrives
        EndDate: Day of the month on which the guest leaves
  hotel_search:
    - title: Search for a hotel
      slots:
        Name: Name of the hotel
        Location: Part of town
        Cost: Price range
  hotel_service_request:
    - title: Order room service
      slots:
        Name: Hotel that the guest is staying at
        CustomerName: Name of the guest
        RoomNumber: Number of the guest's room
        Time: When the service should come
  meeting_schedule:
    - title: Schedule a meeting
      slots:
        Name: Person whom the user wants to meet
        UserName: The user's own name
        Day: Day of the meeting
        StartTimeHour: Time at which the meeting starts
        EndTimeHour: Time at which the meeting ends
  party_plan:
    - title: Book a venue for a party
      slots:
        Name: Venue of the party
        HostName: Name of the person who gives the party
        Day: Day of the party
        StartTimeHour: Time at which the party starts
        NumberGuests: How many guests are expected
  party_rsvp:
    - title: Answer an invitation to a party
      slots:
        Name: Where the party takes place
        HostName: Name of the person who gives the party
        GuestName: Name of the guest who is answering
        ArrivalTime: When the guest will arrive
        NumberGuests: How many people come with the guest
  plane_book:
    - title: Book a flight
      slots:
        id: Id of the flight
        CustomerName: Name of the passenger
  plane_search:
    - title: Search for a flight
      slots:
        DepartureCity: City to fly from
        ArrivalCity: City to fly to
        Date: Day of the month of the flight
        Airline: Airline to fly with
        Class: Class of the seat
  restaurant_book:
    - title: Reserve a table at a restaurant
      slots:
        Name: Restaurant to eat at
        CustomerName: Name to put the reservation under
        Time: Time of the reservation
        PartySize: Number of people at the table
  restaurant_search:
    - title: Search for a restaurant
      slots:
        Location: Part of town
        Food: Kind of food
        Cost: Price range
  ride_book:
    - title: Book a ride
      slots:
        CustomerName: Name of the rider
        DepartureLocation: Where to pick the rider up
        ArrivalLocation: Where to drop the rider off
  ride_change:
    - title: Change a ride that is booked
      slots: &ride
        id: Id of the ride
        CustomerName: Name of the customer who booked it
  ride_status:
    - title: Check on a ride that is booked
      slots: *ride
  spaceship_access_codes:
    - title: Open a door on a spaceship
      slots:
        UserName: Name of the crew member
        UserRank: Their rank on the ship
        Code: The code that they enter
        CodeType: Kind of code
  spaceship_life_support:
    - title: Restore a spaceship's life support
      slots:
        LockManufacturer: Maker of the lock
        ColorOfTopCable: Colour of the uppermost cable
        ColorOfSecondCable: Colour of the second cable from the top
  trip_directions:
    - title: Get directions
      slots:
        DepartureLocation: Where the trip starts
        ArrivalLocation: Where the trip ends
        DepartureTime: When the user sets off
  weather:
    - title: Get a weather forecast
      slots:
        City: City that the forecast is for
        Day: Day that the forecast is for
