package shop;

import java.util.LinkedHashMap;
import java.util.Map;

/** The products that a customer is about to order. */
public class Cart {
    private final Map<String, Integer> quantities = new LinkedHashMap<>();

    /**
     * Adds a product to the cart.
     *
     * @param productId the id of the product to add
     * @param quantity the number of units to add
     * @throws IllegalArgumentException if the quantity is not positive
     */
    public void addProduct(String productId, int quantity) {
        if (quantity <= 0) {
            throw new IllegalArgumentException("quantity must be positive");
        }
        quantities.merge(productId, quantity, Integer::sum);
    }

    public void removeProduct(String productId) {
        quantities.remove(productId);
    }

    /**
     * Returns the number of units of a product in the cart.
     *
     * @param id the id of the product
     * @return the number of units, or 0 if the product is not in the cart
     */
    public int quantityOf(String productId) {
        return quantities.getOrDefault(productId, 0);
    }
}
