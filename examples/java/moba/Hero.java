/** What every hero has. The shared skills live here so that both professions inherit one copy. */
public class Hero {
    private final int life;
    private final int movementSpeed;
    private final int attackPower;
    private Runnable chosen;

    public Hero(int life, int movementSpeed, int attackPower) {
        this.life = life;
        this.movementSpeed = movementSpeed;
        this.attackPower = attackPower;
    }

    public int getLife() {
        return life;
    }

    public int getMovementSpeed() {
        return movementSpeed;
    }

    public int getAttackPower() {
        return attackPower;
    }

    public void addHealth() {
        System.out.println("Add Health");
    }

    public void sprint() {
        System.out.println("Sprint");
    }

    public void choose(String name) {
        // A refused name throws before the assignment, so the earlier choice survives.
        chosen = switch (name) {
            case "addHealth" -> this::addHealth;
            case "sprint" -> this::sprint;
            default -> throw new IllegalArgumentException("Not a shared skill: " + name);
        };
    }

    public void useChosen() {
        chosen.run();
    }
}
